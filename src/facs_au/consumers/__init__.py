"""What is made of the action units: a driver's state, and a robot's face."""
