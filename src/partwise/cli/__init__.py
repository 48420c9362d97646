"""The command line: one file a command, which parses options, calls the library and prints."""
