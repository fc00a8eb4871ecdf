"""How long a program may think. Apart from `hosting`, whose models are slow to import."""

GUESS_SECONDS = 5
START_SECONDS = 10
