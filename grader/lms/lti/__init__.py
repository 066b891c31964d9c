"""The tool's side of LTI 1.3. A *platform* is one registration of this server in an LMS."""
