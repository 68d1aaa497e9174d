"""The parts that algorithms share. The checker uses none of them."""
