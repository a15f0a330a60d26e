"""How well metrics follow viewers: opinion tables, the AIM 2024 challenge protocol, and blind votes."""
