"""The paper's force QP and its closed forms."""
