"""Measures tapeline beside its peers. docs/peers.md gives the method."""
