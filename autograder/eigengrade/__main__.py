from eigengrade.cli import main

main(prog_name="eigengrade")
