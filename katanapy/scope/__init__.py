"""What may be requested, and with which credentials. Values in, values out."""
