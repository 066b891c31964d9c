"""Templates, drawing, reading typed answers and marking."""
