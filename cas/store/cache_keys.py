"""How the keys of the store's cache begin, for each thing that it holds."""

ORIGINS = b"b"  # and a slot: where each finding of a branch came in
STEPS = b"c"  # and a checkpoint's hash: its changes since its parent
CHECKED = b"w"  # the checkpoint last found whole after the store's file was changed outside cas
DERIVED = b"d"  # the derived checkpoint that was pushed for each of the store's own
DIGESTS = b"i"  # and a byte: a share of the words that a search can find in each page of the catalog
GOALS = b"l"  # the burn-downs that were last worked out
OPEN_COUNTS = b"o"  # and a hash of a tool's name: its open findings by file and rule
NEXT_SHARE = b"k"  # and a working tree: where its next save goes on checking files and findings
PACKS = b"#"  # and a number: the values of rows that gc has compressed together
STATUS_LINE = b"g"  # and a working tree
REMOTE_INVENTORY = b"remote/"  # and a hash of the remote's name: the checkpoints that it has
# And a working tree. Then a NUL and a folder: the stamps and hashes of its files. Or a byte 1: its last scan.
STATS = b"s"
SECTIONS = b"r"  # and a working tree, a kind of report and its tool: what each of its sections last held
