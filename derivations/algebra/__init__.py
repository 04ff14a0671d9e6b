"""Shaped terms, their normal form, and the kernel that proves claims about them."""
