/*
 * A node is digested after all that it holds. The nodes of a cycle are digested together, and told
 * apart by the shortest way to each from the one that was reached first.
 */

#include "recorder/digests.h"

#include "recorder/text.h"

/* Tarjan's search for cycles, with a stack of its own, since a chain of objects can be long. */
typedef struct {
	uint32_t order, low; /* 0 until it is reached */
	uint32_t next_edge;
	uint32_t cycle; /* 1 + the first node of its cycle, once that is complete */
	bool is_placed;
} Visit;

typedef struct {
	TiaGraph *graph;
	TiaDigests digests;
	bool enters_attributes; /* the first pass does not, and the second does */
	Visit *visits;
	uint32_t *path, *open, *members;
	uint32_t n_open, n_reached;
	uint64_t *sums; /* for each part */
	uint32_t *summed, n_summed;
} Search;

static bool follows(const Search *search, const TiaEdge *edge)
{
	return search->enters_attributes || !edge->is_attribute;
}

static bool is_inside(const Search *search, uint32_t node, const TiaEdge *edge)
{
	return search->visits[edge->target].cycle == search->visits[node].cycle;
}

/* Lists the members of a cycle, and returns their number. */
static uint32_t place_members(Search *search, uint32_t first)
{
	TiaSummary *summaries = search->digests.summaries;
	uint32_t count = 0;
	search->members[count++] = first;
	search->visits[first].is_placed = true;
	summaries[first].place = 0;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t member = search->members[i];
		const TiaNode *node = tia_graph_node(search->graph, member);
		for (const TiaEdge *edge = tia_graph_edges(search->graph, node),
				   *end = edge + node->n_edges;
		     edge < end; edge++) {
			if (!follows(search, edge) || !is_inside(search, member, edge) ||
			    search->visits[edge->target].is_placed)
				continue;
			search->visits[edge->target].is_placed = true;
			summaries[edge->target].place =
				tia_pair(summaries[member].place, edge->label);
			search->members[count++] = edge->target;
		}
	}
	return count;
}

static void digest_own(Search *search, uint32_t count)
{
	TiaSummary *summaries = search->digests.summaries;
	uint64_t whole = 0;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t member = search->members[i];
		const TiaNode *node = tia_graph_node(search->graph, member);
		uint64_t sum = node->own;
		for (const TiaEdge *edge = tia_graph_edges(search->graph, node),
				   *end = edge + node->n_edges;
		     edge < end; edge++)
			if (follows(search, edge))
				sum += tia_pair(edge->label, is_inside(search, member, edge)
								     ? summaries[edge->target].place
								     : summaries[edge->target].own);
		whole += tia_pair(summaries[member].place, sum);
	}
	for (uint32_t i = 0; i < count; i++)
		summaries[search->members[i]].own =
			tia_pair(whole, summaries[search->members[i]].place);
}

static void add_to_part(Search *search, uint32_t part, uint64_t digest)
{
	if (!search->sums[part])
		search->summed[search->n_summed++] = part;
	/* The lowest bit says that it is in use. */
	search->sums[part] = (search->sums[part] + (digest << 1)) | 1;
}

static void add_parts_of(Search *search, uint32_t member)
{
	const TiaSummary *summaries = search->digests.summaries;
	const TiaNode *node = tia_graph_node(search->graph, member);
	uint64_t place = summaries[member].place, attributes = node->attributes;
	for (const TiaEdge *edge = tia_graph_edges(search->graph, node),
			   *end = edge + node->n_edges;
	     edge < end; edge++) {
		const TiaSummary *held = &summaries[edge->target];
		bool is_in_cycle = is_inside(search, member, edge);
		if (edge->is_attribute)
			attributes +=
				tia_pair(edge->label, held->own + (is_in_cycle ? held->place : 0));
		uint64_t way = tia_pair(place, edge->label) + held->place;
		for (uint32_t i = 0; !is_in_cycle && i < held->n_parts; i++) {
			TiaPart part =
				((TiaPart *)search->digests.parts.items)[held->first_part + i];
			add_to_part(search, part.part, tia_pair(way, part.digest));
		}
	}
	if (node->part)
		add_to_part(search, node->part, tia_pair(place, attributes));
}

static void digest_parts(Search *search, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		add_parts_of(search, search->members[i]);
	uint32_t first = search->digests.parts.count;
	for (uint32_t i = 0; i < search->n_summed; i++) {
		uint32_t part = search->summed[i];
		*(TiaPart *)tia_graph_grow(search->graph, &search->digests.parts, sizeof(TiaPart)) =
			(TiaPart){part, search->sums[part]};
		search->sums[part] = 0;
	}
	for (uint32_t i = 0; i < count && !search->graph->has_failed; i++) {
		search->digests.summaries[search->members[i]].first_part = first;
		search->digests.summaries[search->members[i]].n_parts = search->n_summed;
	}
	search->n_summed = 0;
}

static void close_cycle(Search *search, uint32_t first)
{
	uint32_t member;
	do {
		member = search->open[--search->n_open];
		search->visits[member].cycle = first + 1;
	} while (member != first);
	(search->enters_attributes ? digest_parts : digest_own)(search,
								place_members(search, first));
}

static void reach(Search *search, uint32_t node)
{
	search->visits[node].order = search->visits[node].low = ++search->n_reached;
	search->open[search->n_open++] = node;
}

static void search_from(Search *search, uint32_t start)
{
	uint32_t depth = 0;
	reach(search, search->path[depth++] = start);
	while (depth) {
		uint32_t index = search->path[depth - 1];
		Visit *visit = &search->visits[index];
		const TiaNode *node = tia_graph_node(search->graph, index);
		if (visit->next_edge == node->n_edges) {
			if (visit->low == visit->order)
				close_cycle(search, index);
			depth--;
			continue;
		}
		const TiaEdge *edge = &tia_graph_edges(search->graph, node)[visit->next_edge];
		const Visit *target = &search->visits[edge->target];
		if (follows(search, edge) && !target->order) {
			reach(search, search->path[depth++] = edge->target);
			continue;
		}
		if (follows(search, edge) && !target->cycle && target->low < visit->low)
			visit->low = target->low;
		visit->next_edge++;
	}
}

TiaDigests tia_digest_graph(TiaGraph *graph)
{
	size_t count = graph->nodes.count + 1, n_parts = graph->parts.count + 1;
	Search search = {.graph = graph,
			 .digests.summaries = tia_allocate(count * sizeof(TiaSummary)),
			 .visits = tia_allocate(count * sizeof(Visit)),
			 .path = tia_allocate(count * sizeof(uint32_t)),
			 .open = tia_allocate(count * sizeof(uint32_t)),
			 .members = tia_allocate(count * sizeof(uint32_t)),
			 .sums = tia_allocate(n_parts * sizeof(uint64_t)),
			 .summed = tia_allocate(n_parts * sizeof(uint32_t))};
	graph->has_failed |= !search.digests.summaries || !search.visits || !search.path ||
			     !search.open || !search.members || !search.sums || !search.summed;
	for (int pass = 0; pass < 2 && !graph->has_failed; pass++) {
		search.enters_attributes = pass;
		memset(search.visits, 0, count * sizeof(Visit));
		for (uint32_t node = 0; node < graph->nodes.count; node++)
			if (!search.visits[node].order)
				search_from(&search, node);
	}
	return search.digests;
}
