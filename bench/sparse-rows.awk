# 110,000 LIBSVM rows with 100 of a million features set. The first ten are always set, and the
# label is a noisy vote of three of them.
BEGIN {
  srand(1)
  for (row = 0; row < 110000; row++) {
    line = ""
    vote = 4 * (rand() - 0.5)
    for (j = 1; j <= 10; j++) {
      sign = rand() < 0.5 ? -1 : 1
      if (j <= 3) vote += sign
      line = line " " j ":" sign
    }
    for (band = 0; band < 90; band++) line = line " " (11 + 11111 * band + int(rand() * 11111)) ":1"
    print (vote > 0 ? 1 : -1) line
  }
}
