# Hooks and sharing.
