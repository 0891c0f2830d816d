routes:
  paradigms: {}
  skills: {}
