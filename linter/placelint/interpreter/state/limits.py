"""Every bound on the work that one entry point may cause. All count steps or sizes, never time."""

PROGRAM_STEPS = 1_500_000
RENEWALS = 5  # Times that a program which is still making scopes or variables gets its steps again.
FUNCTION_STEPS = 40_000  # For a function that nothing calls; its imports are charged to IMPORT_STEPS.
IMPORT_STEPS = 400_000
CALL_DEPTH = 80
STEPS_FOR_HITTING_A_LIMIT = 1_000  # A run that keeps hitting them is going nowhere.
STEPS_FOR_RUNAWAY_RECURSION = 20_000
UNDECIDED_RECURSION = 2  # Copies of one function on the stack while its conditions are undecided.

# A loop that has stopped adding to the graph is cut short after this many steps.
IDLE_STEPS = 30_000
IDLE_STEPS_WHILE_RUNNING = 2_500
IDLE_STEPS_ON_UNKNOWNS = 5_000  # If it calls unseen code, as a loop that loads data does.
# One that keeps adding is cut short after this many ops: the first if it has no end in sight.
ENDLESS_LOOP_GROWTH = 5_000
LOOP_GROWTH = 100_000
FEWEST_PASSES = 64  # A loop this short is followed to its end, however much each pass adds.
LONGEST_COUNTED_LOOP = 50_000  # Passes. A longer one has no end in sight.
DECISIONS_IN_A_COUNTED_LOOP = 32
PAUSED_GENERATORS = 2_000

VALUE_SIZE = 200_000  # Items in a container, or characters in a string.
INTEGER_BITS = 4_096
