# Break the servers of a news service until its proxy's bugs show.
system:
  kind: news
  bugs: [F1, F2, F5, F6]   # F3 and F4 show at once and would hide the others; [] is clean
