# Lure a vacuum robot down the stairs, with the default tester.
system:
  kind: vacuum
