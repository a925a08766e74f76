"""The Cortex-M0 calling convention."""

from gen.listing import INDENT, Syntax

SYNTAX = Syntax(("r0", "r1", "r2", "r3"), type_prefix="%")
DIRECTIVES = f"{INDENT}.syntax unified\n{INDENT}.thumb\n"
