"""Parts, toolchains and cached builds: from an operation to a program that runs it. Internal."""
