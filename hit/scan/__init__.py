"""From files to directives."""
