"""The graph and a change's impact as pictures: DOT, Mermaid and self-contained pages."""
