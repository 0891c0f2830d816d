routes:
  paradigms:
    Elementwise:
      ascendc: [skills/ascendc-fundamentals/assets/first_kernel]
