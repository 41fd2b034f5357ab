from tablesight.service.cli import main

main()
