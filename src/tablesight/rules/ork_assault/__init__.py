"""Ork Assault."""

from tablesight.rules.ork_assault.rules import OrkAssault

RULES = OrkAssault()
