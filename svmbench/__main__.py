from svmbench.cli import main

raise SystemExit(main())
