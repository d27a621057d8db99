"""One module for each command: `add_arguments` declares it and `main` carries it out."""
