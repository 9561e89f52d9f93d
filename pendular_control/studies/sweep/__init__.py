"""`pendular sweep`: trials over a grid."""
