from mdabench.harness.cli import main

main()
