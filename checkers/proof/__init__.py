"""What a proof file calls. It turns steps into statements and premises into outlines, and is not trusted."""
