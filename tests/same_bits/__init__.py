"""The same GL calls give the same bits, whatever draws them."""
