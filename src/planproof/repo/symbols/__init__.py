"""What source files define: functions, types, their members, parameters and values."""

from planproof.repo.symbols.index import Symbols
from planproof.repo.symbols.languages import language_of
from planproof.repo.symbols.model import Definition, Parameter
from planproof.repo.symbols.parsing import definitions_in

__all__ = ["Definition", "Parameter", "Symbols", "definitions_in", "language_of"]
