"""The pages, one module for each topic. Each exports its `blueprint`."""
