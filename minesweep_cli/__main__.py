from minesweep_cli.cli.main import main

main()
