routes:
  paradigms: {}
