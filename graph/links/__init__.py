"""Links between indexed repositories, through the packages that they publish and use."""
