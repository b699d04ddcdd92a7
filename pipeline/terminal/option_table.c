#include "pipeline/terminal/option_table.h"

const cmg_command_entry CMG_COMMANDS[CMG_COMMAND_COUNT] = {
    [CMG_LABEL] = {"label", "[label] INPUT... [OPTION]...",
                   "Label every row of HDF5 files, directories of them or an @list",
                   "  cmg-batch demo demo.h5 && mpirun cmg-batch demo.h5\n"
                   "  mpirun cmg-batch shards/ --scene scene.json --contacts\n"
                   "  mpirun cmg-batch demo.hdf5 --mesh-dir robosuite/assets --max-gap 0.01\n"
                   "  cmg-batch @shards.txt --part 3/8\n",
                   .takes_many = true},
    [CMG_DEMO] = {"demo", "demo OUT.h5 [OPTION]...",
                  "Write a dataset of a disk that pushes a box, or an arm that stacks cubes",
                  "  cmg-batch demo demo.h5 --rows 1000000\n"
                  "  cmg-batch demo pick.h5 --task pick\n"},
    [CMG_SHOW] = {"show", "show LABELS [--episode NAME] --row R",
                  "Print one row's poses, gaps and band",
                  "  cmg-batch show demo.cmg.h5 --episode demo_2 --row 100\n"},
    [CMG_INSPECT] = {"inspect", "inspect INPUT [OPTION]...",
                     "Describe a dataset or a label file, and check that the scene fits",
                     "  cmg-batch inspect trajectory.h5 --write-scene scene.json\n"
                     "  cmg-batch inspect trajectory.h5 --scene scene.json\n",
                     .takes_many = true},
    [CMG_BROADPHASE] = {"broadphase", "broadphase BOXES.h5 -o PAIRS.h5 [OPTION]...",
                        "List the overlapping pairs among axis-aligned boxes",
                        "  mpirun cmg-batch broadphase boxes.h5 -o pairs.h5\n",
                        .needs_output = true},
    [CMG_MERGE] = {"merge", "merge PART... -o OUT [OPTION]...", "Join the parts that --part wrote",
                   "  cmg-batch merge demo.part-*-of-8.cmg.h5 -o demo.cmg.h5\n", .takes_many = true,
                   .needs_output = true},
    [CMG_VERIFY] = {"verify", "verify LABELS [OPTION]...",
                    "Check a label file against its checksums, itself and its inputs",
                    "  cmg-batch verify demo.cmg.h5\n"},
    [CMG_ANALYZE] = {"analyze", "analyze LABELS [OPTION]...",
                     "Print the formations, their dwell and their transitions",
                     "  cmg-batch analyze demo.cmg.h5 --level body --min-rows 3\n"
                     "  cmg-batch analyze demo.cmg.h5 --segments segments.csv --dot graph.dot\n"},
    [CMG_REPORT] = {"report", "report LABELS -o REPORT.html [OPTION]...",
                    "Write the analysis as one HTML page",
                    "  cmg-batch report demo.cmg.h5 --level body -o demo.html\n",
                    .needs_output = true},
};

enum {
    LABEL = 1 << CMG_LABEL,
    DEMO = 1 << CMG_DEMO,
    SHOW = 1 << CMG_SHOW,
    INSPECT = 1 << CMG_INSPECT,
    BROADPHASE = 1 << CMG_BROADPHASE,
    MERGE = 1 << CMG_MERGE,
    VERIFY = 1 << CMG_VERIFY,
    REPORT = 1 << CMG_REPORT,
    ANALYSIS = 1 << CMG_ANALYZE | REPORT,
    READING = LABEL | INSPECT,
    ALL = (1 << CMG_COMMAND_COUNT) - 1
};

#define AT(member) .field = offsetof(cmg_arguments, member)
#define FLAG(member) .kind = CMG_OPTION_FLAG, AT(member)
#define TEXT(member) .kind = CMG_OPTION_TEXT, AT(member)
#define LENGTH(member) .kind = CMG_OPTION_LENGTH, AT(member)
#define LIST(member, count)                                                                        \
    .kind = CMG_OPTION_LIST, AT(member), .count_field = offsetof(cmg_arguments, count)
#define CHOICE(member, first) .kind = CMG_OPTION_CHOICE, AT(member), .least = (first)
#define WHOLE(member, low, high)                                                                   \
    .kind = CMG_OPTION_WHOLE, AT(member), .least = (low), .most = (high)

const cmg_option CMG_OPTIONS[] = {
    {"--output", "OUT", "the label file (default: NAME.cmg.h5 beside the input)", LABEL,
     TEXT(output), .letter = "-o"},
    {"--output", "OUT", "the file to write", BROADPHASE | MERGE | REPORT, TEXT(output),
     .letter = "-o"},
    {"--scene", "S", "a JSON scene, an MJCF model or step (default: the input's own)", READING,
     TEXT(input.scene)},
    {"--dataset", "PATH", "the poses within an episode (default: pose or poses)", READING,
     TEXT(input.dataset)},
    {"--episodes", "GLOB", "keep the episodes that match, or mask/NAME; may be repeated", READING,
     LIST(input.episodes, input.episode_glob_count)},
    {"--recursive", NULL, "take the shards in subdirectories too", READING, FLAG(input.recursive)},
    {"--batch", NULL, "the datasets' first axis counts episodes", READING, FLAG(input.batch)},
    {"--no-batch", NULL, "the datasets' first axis counts rows", READING, FLAG(input.no_batch)},
    {"--quaternion", "wxyz|xyzw", "the order of the stored quaternions", READING,
     CHOICE(input.quaternion, CMG_ORDER_WXYZ)},
    {"--epsilon-on", "X", "gaps below X metres are in the band (default 0.001)", READING,
     LENGTH(input.catalog.epsilon_on)},
    {"--epsilon-pen", "X", "overlaps deeper than X metres are not (default: no limit)", READING,
     LENGTH(input.catalog.epsilon_pen)},
    {"--max-gap", "D", "store min(gap, D), which spares the work on far pairs", READING,
     LENGTH(input.catalog.max_gap)},
    {"--pair", "GLOB,GLOB", "label only the body pairs that match; may be repeated", READING,
     LIST(input.catalog.pair_globs, input.catalog.pair_glob_count)},
    {"--no-pair", "GLOB,GLOB", "leave out the body pairs that match; may be repeated", READING,
     LIST(input.catalog.no_pair_globs, input.catalog.no_pair_glob_count)},
    {"--mesh-dir", "DIR", "look here for a model's meshes; may be repeated", READING,
     LIST(input.mesh_dirs, input.mesh_dir_count)},
    {"--robot", "FILE", "the robot's model, where it is not found by name", READING,
     TEXT(input.robot)},
    {"--skip-missing", NULL, "label the rest where meshes, poses or episodes are missing", READING,
     FLAG(input.skip_missing)},
    {"--rate", "HZ", "rows a second, without times (default: the recorder's, or 20)", READING,
     .kind = CMG_OPTION_RATE, AT(input.rate)},
    {"--dense", NULL, "store every template's gap (default for one small catalog)", READING,
     FLAG(input.dense)},
    {"--sparse", NULL, "store only the pairs that are near", READING, FLAG(input.sparse)},
    {"--candidates", NULL, "store each row's broad-phase pairs", READING, FLAG(candidates)},
    {"--contacts", NULL, "store each touching pair's principal contact", READING, FLAG(contacts)},
    {"--min-contact-length", "X", "a shorter contact is an edge or a vertex (default 0.01)",
     READING, LENGTH(input.catalog.min_contact_length)},
    {"--no-gap", NULL, "leave the gaps out: a fifth of the size", READING, FLAG(no_gap)},
    {"--part", "K/N", "label part K of N, from 0, for merge to join", LABEL,
     .kind = CMG_OPTION_PART},
    {"--in-place", NULL, "also write the labels into each episode's group", LABEL, FLAG(in_place)},
    {"--threads", "N", "threads for each rank (default: its share of the cores)",
     LABEL | BROADPHASE | MERGE, WHOLE(threads, 1, 1024)},
    {"--isa", "baseline|avx2|avx512|neon", "the instruction set (default: the widest there is)",
     LABEL | BROADPHASE, CHOICE(input.catalog.isa, CMG_ISA_BASELINE)},
    {"--strict", NULL, "fail on an invalid row", READING, FLAG(input.strict)},
    {"--task", "step|pick", "push a box up a step, or stack cubes with an arm (default step)", DEMO,
     CHOICE(task, CMG_TASK_STEP)},
    {"--rows", "N", "rows in all (default 100000, or 4800 for pick)", DEMO,
     WHOLE(rows, 1, 1000000000000)},
    {"--shards", "K", "files to spread them over (default 1)", DEMO, WHOLE(shards, 1, 1000000)},
    {"--seed", "S", "what varies the episodes (default 0)", DEMO, WHOLE(seed, 0, INT64_MAX)},
    {"--episode", "NAME", "an index, a name, its last part or FILE:NAME", SHOW, TEXT(episode)},
    {"--row", "R", "from 0, within the episode if one is named", SHOW, WHOLE(row, 0, INT64_MAX)},
    {"--write-scene", "FILE", "write a starter scene, with the sizes left to fill in", INSPECT,
     TEXT(write_scene)},
    {"--method", "auto|all-pairs|sweep", "how to search; the pairs are the same (default auto)",
     BROADPHASE, CHOICE(method, CMG_METHOD_AUTO)},
    {"--level", "band|body|contact", "what a formation is made of (default band)", ANALYSIS,
     CHOICE(level, 0)},
    {"--epsilon-on", "X", "a new threshold for the stored gaps, in metres", ANALYSIS,
     LENGTH(input.catalog.epsilon_on)},
    {"--epsilon-off", "X", "a template stays on until its gap reaches X", ANALYSIS,
     LENGTH(epsilon_off)},
    {"--min-rows", "K", "a change counts only if it holds for K rows", ANALYSIS,
     WHOLE(min_rows, 1, INT32_MAX)},
    {"--json", NULL, "print formations and transitions as JSON", ANALYSIS, FLAG(json)},
    {"--segments", "FILE.csv", "write every segment", ANALYSIS, TEXT(segments)},
    {"--dot", "FILE.dot", "write the graph for Graphviz", ANALYSIS, TEXT(dot)},
    {"--force", NULL, "replace an existing output", ALL & ~(SHOW | VERIFY), FLAG(force)},
    {"--quiet", NULL, "print no progress or notes, only warnings and errors", ALL, FLAG(quiet)},
    {"--help", NULL, "print this help", ALL, FLAG(help), .letter = "-h"},
    {"--version", NULL, "print the version, instruction sets and libraries", ALL, FLAG(version)},
    {0},
};

_Static_assert(sizeof CMG_OPTIONS / sizeof *CMG_OPTIONS <= CMG_MAX_OPTIONS, "raise the limit");
_Static_assert(sizeof(cmg_isa) == sizeof(int) && sizeof(cmg_quaternion_order) == sizeof(int),
               "choices are stored as int");
