"""Who a face belongs to, and how that person looks at rest: learned, captured or loaded."""
