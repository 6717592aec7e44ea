"""Acceptances: committed files that each let one finding or silencer pass the gate."""
