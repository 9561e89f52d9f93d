"""The tests and figures of Lyu and Liu, arXiv:2605.05707, behind `pendular reproduce`."""
