"""What every feature's routes and pages stand on: who is calling, and the console's frame."""
