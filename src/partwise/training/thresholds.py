"""The amounts of data at which `auto` decides differently. All were chosen on dev data."""

# Tagging. AdaGrad needs about as many steps on a small corpus as on a large one.
TAGGER_STEPS, TAGGER_PASSES = 900_000, (4, 20)
# Word classes from less raw text than this, or than so many times the rest, are noise.
WORDS_FOR_CLASSES, RAW_RATIO_FOR_CLASSES = 1000, 2
# The raw words that predict-self takes, and the words from which a segmenter learns.
RAW_WORDS_FOR_SEARN_TAGGER, WORDS_FOR_SEGMENTER = 5000, 40_000
WORDS_FOR_PIPELINE_SEGMENTER = 400_000
# From so many words on, a part of a pipeline trains long enough to be worth a process of its own.
WORDS_FOR_HELPER = 50_000
# The words that a cluster's driver reads, to plan and calibrate on.
WORDS_FOR_DRIVER = 200_000
# With more labels than this, an exact chain is slow, and their factors teach more.
LABELS_TO_FACTOR = 100
# Below the first number of raw words, held-out sentences must show that word classes help. Below
# the second, they may show that the classes do harm.
WORDS_FOR_LIKELY_CLASSES, WORDS_FOR_SAFE_CLASSES = 30_000, 100_000
# Entities. From so many labelled words on, they give word classes, and states for spans' ends.
WORDS_FOR_MANY_ENTITIES = 50_000
# Self-training: the labelled words up to which it helps, the least and the most raw words, and the
# passes. A tagger that is only there to be tested takes the least.
WORDS_FOR_ENTITY_TEACHERS, RAW_WORDS_TO_LABEL, STUDENT_PASSES = 30_000, (20_000, 130_000), 3
# With fewer raw words than this for each labelled one, self-training gains nothing.
RAW_RATIO_FOR_TEACHERS = 4

# Calibration: the words to predict, and the most on which the tagger or parser that predicts them
# is trained. The temperature hardly depends on those.
WORDS_TO_HOLD_OUT, WORDS_FOR_TAGGER_PROBES, WORDS_FOR_PARSER_PROBES = 2000, 10_000, 3000
# Few words are in an entity, so more are needed for whole spans.
WORDS_TO_HOLD_OUT_FOR_SPANS = 8000

# Networks. With fewer labels than this, those of a base model that they lack are predicted too.
WORDS_TO_BORROW_LABELS = 3000
# The least and the most raw words for self-training, and the annotated words up to which it helps.
RAW_WORDS_FOR_NETWORK, WORDS_FOR_SELF_TRAINING = (1000, 20_000), 10_000

# Parsing, by the number of known heads. Without a prior, Searn and raw text beat a CRF on the trees
# alone up to the first. With one, raw text helps up to the second.
HEADS_FOR_PREDICT_SELF, HEADS_FOR_RAW_TEXT = 150, 1500
# From here on, the trees of two greedy parsers help as features.
HEADS_TO_STACK = 1500
# Beyond this the trees say all that the prior's rules do.
HEADS_FOR_PRIOR = 5000
# With fewer, jackknifing doubles the time and gains nothing.
HEADS_TO_JACKKNIFE = 5000
# Forbidding crossing arcs gains accuracy until it costs about this share of the heads, or with
# few trees and a prior, the second.
HEADS_LOST_TO_PROJECTIVITY = (0.015, 0.1)
# With this many words the pruner is good enough for a shorter list of heads, and the guides for
# the fewer of their passes.
WORDS_FOR_SHORT_LISTS, GUIDE_PASSES = 100_000, (4, 7)
# The raw words that any parser takes, and those on which a CRF imitates the prior.
RAW_WORDS_FOR_PARSER, RAW_WORDS_TO_IMITATE = 16_000, 8000
# UD's constraints apply if this share of the relations are UD's. One is dropped if the trees break
# it in a share of its cases: the first for a tree's structure, and the second for tags, order and
# `obl`, in which treebanks often slip.
UNIVERSAL_SHARE, BROKEN_SHARES = 0.95, (0.01, 0.15)
# A prior must know this share of the tags.
PRIOR_COVERAGE = 0.8
# From so many known heads on, the trees judge a prior. If more than the share of them have less
# than the probability, they follow another scheme, such as function words as heads.
HEADS_TO_JUDGE_PRIOR, UNLIKELY_SHARE, UNLIKELY_PROBABILITY = 25, 0.2, 0.01

# Custom tasks: the steps to train on, over all iterations.
STEPS_FOR_SEARN = 400_000
# Custom tasks without labels: the steps on which each start trains, and on which it is judged.
STEPS_FOR_RESTARTS = (10_000, 5000)

# Documents. The different texts from which cross-validation gives a score, the held-out labels from
# which it chooses settings, and how many of those are enough.
DOCUMENTS_TO_VALIDATE, DOCUMENTS_TO_TUNE, DOCUMENTS_TO_HOLD_OUT = 10, 20, 3000
# With fewer unlabelled documents for each labelled one, latent features count for little.
RAW_PER_LABELLED = 0.5
# What a fold may cost: the joint model's nodes in all folds, and logistic regression's products
# of a feature and a weight in one.
NODES_TO_VALIDATE, PRODUCTS_TO_TUNE = 30_000, 15_000_000
# The most labelled and unlabelled text from which n-grams and latent features are found.
CHARACTERS_FOR_NGRAMS = (10_000_000, 8_000_000)
# The most documents from which a clusterer's starts are found, and on which it is calibrated.
DOCUMENTS_TO_CLUSTER = 20_000
