from vsr_shootout.cli.main import main

main()
