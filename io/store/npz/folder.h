/* The folder in which robosuite, LIBERO or RoboCasa leave one episode. */
#ifndef CMG_IO_NPZ_FOLDER_H
#define CMG_IO_NPZ_FOLDER_H

#include "core/text.h"

/* Fills `files` with its model, and then its npz files in natural order. For any other directory
 * the list stays empty. */
bool cmg_list_episode_folder(const char *directory, cmg_strings *files, cmg_error *error);

/* The text of model.xml or model.xml.gz, for the caller to free. */
char *cmg_read_folder_model(const char *path, cmg_error *error);

#endif
