#include "run/recording.h"

TiaRecording *tia_recording_new(void)
{
	TiaRecording *recording = g_new0(TiaRecording, 1);
	recording->map = tia_map_new();
	recording->uncompilable = g_ptr_array_new_with_free_func(g_free);
	recording->stale = g_ptr_array_new_with_free_func(g_free);
	recording->turns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)g_ptr_array_unref);
	recording->awaiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return recording;
}

void tia_recording_free(TiaRecording *recording)
{
	g_clear_pointer(&recording->map, tia_map_free);
	g_ptr_array_unref(recording->uncompilable);
	g_ptr_array_unref(recording->stale);
	g_hash_table_unref(recording->turns);
	g_hash_table_unref(recording->awaiting);
	g_free(recording);
}
