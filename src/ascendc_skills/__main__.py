from ascendc_skills.cli import main

raise SystemExit(main())
