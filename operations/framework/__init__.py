"""How operations are declared: type rules, assumptions, normal forms and plug-ins."""
