from ece_bench.cli.app import main

main()
