site_name: ascendc-skills
site_description: Agent skills for Ascend C kernels, with every recipe checked on a numpy NPU emulator
use_directory_urls: false

# The hook publishes README.md, skills/, checks/ and docs/, and makes the navigation from routes.yaml.
hooks: [src/ascendc_skills/site/hook.py]
extra_css: [assets/style.css]
watch: [README.md, routes.yaml, skills, checks]

theme:
  name: material
  font: false # the site makes no network requests
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features: [content.code.copy, navigation.footer, navigation.prune, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: black
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/weather-sunny, name: Switch to light}

plugins:
  - search:
      lang: [en, zh]
      # Words end at punctuation, at the \u200b that jieba puts in, and where the script changes. A lone Chinese
      # character is no word: with one in the index, the theme cuts every query that starts with it down to it.
      separator: "[\\s\\u200b\\-,.:;!?=/()<>\\[\\]{}\"`*+，。：；、！？（）“”]+|&(?:[lg]t|amp|quot|#x27);\
        |(?<![一-鿿])[一-鿿](?![一-鿿])|(?<=\\w)(?=[一-鿿])|(?<=[一-鿿])(?=\\w)"
      fields:
        title: {boost: 50}
        tags: {boost: 50}

markdown_extensions:
  - pymdownx.highlight:
      extend_pygments_lang:
        - {name: asc, lang: cpp}
  - pymdownx.superfences
  - sane_lists
  - toc: {permalink: true}

validation:
  absolute_links: warn
  anchors: warn
  unrecognized_links: warn
