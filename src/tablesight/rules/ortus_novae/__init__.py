"""Ortus Novae, basic rules 1.605."""

from tablesight.rules.ortus_novae.rules import OrtusNovae

RULES = OrtusNovae()
