// Each joint is a table of 1s in the person's tree, which ends up with its posterior. Many together
// can make that tree dense, so a list is halved until its parts are cheap.
#include "runtime/inference/joints.h"

#include "runtime/inference/posterior.h"

#include <math.h>

enum {
  PLANNING_WORK = 400, // for each table, in passes through a cell
  JOINTS_A_PASS = 4,   // a shared pass may cost one of the person's own for so many joints
  MOST_SHARED_CELLS = 1 << 20,
};

struct Joints {
  const Network *network;
  Posterior *posterior;
  const Person *person;
  double own_work; // of a pass without any joint
  double work;     // so far
  Arena arena;     // for one joint at a time
};

typedef struct {
  const Joint *list;
  JointReader read;
  void *context;
} JointList;

Joints *joints_new(Arena *owner, const Network *network) {
  Joints *joints = ARENA_CHILD(owner, Joints);
  *joints = (Joints){network, .posterior = posterior_new(owner, network)};
  return joints;
}

double joint_cells(const Model *model, Joint joint) {
  double cells = joint.count < MAX_SCOPE ? 1 : INFINITY;
  for (int k = 0; k < joint.count; k++)
    cells *= model->nodes[joint.nodes[k]].n_states;
  return cells;
}

void joints_spend(Joints *j, double work) {
  j->work += work;
}

bool joints_ran_out(const Joints *j) {
  return j->work > MAX_PERSON_WORK;
}

double joints_start(Joints *j, const Person *person) {
  j->person = person;
  const Plan *plan = planner_plan_joints(j->posterior->planner, person, NULL, 0);
  if (!plan)
    return NAN;
  j->work = j->own_work =
      schedule_time(&plan->schedule) + PLANNING_WORK * (double)(plan->n_factors + MAX_SCOPE);
  return posterior_collect(j->posterior, plan, person);
}

// NULL if the joints are better taken apart, or for a single one if it cannot be had.
static const Plan *plan_together(Joints *j, const Joint *list, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (joint_cells(j->network->model, list[i]) > MAX_JOINT_CELLS)
      return NULL;
  j->work += j->own_work + PLANNING_WORK * (double)count;
  const Plan *plan = planner_plan_joints(j->posterior->planner, j->person, list, count);
  if (!plan || count == 1)
    return plan;
  bool pays = schedule_time(&plan->schedule) <= j->own_work * (1 + (double)count / JOINTS_A_PASS);
  return pays && plan->schedule.cells <= MOST_SHARED_CELLS ? plan : NULL;
}

static void read_together(Joints *j, const Plan *plan, JointList all, size_t first, size_t count) {
  j->work += schedule_time(&plan->schedule);
  posterior_collect(j->posterior, plan, j->person);
  posterior_distribute(j->posterior);
  for (size_t i = 0; i < count && !joints_ran_out(j); i++) {
    Joint joint = all.list[first + i];
    arena_reset(&j->arena);
    size_t cells = (size_t)joint_cells(j->network->model, joint);
    double *probabilities = arena_take_bytes(&j->arena, cells * sizeof(double));
    posterior_joint(j->posterior, joint, plan->n_factors + j->person->n_likelihoods + i, &j->arena,
                    probabilities);
    j->work += (double)cells;
    all.read(all.context, first + i, probabilities);
  }
}

static void read_part(Joints *j, JointList all, size_t first, size_t count) {
  if (count == 0 || joints_ran_out(j))
    return;
  const Plan *plan = plan_together(j, all.list + first, count);
  if (plan) {
    read_together(j, plan, all, first, count);
  } else if (count == 1) {
    all.read(all.context, first, NULL);
  } else {
    read_part(j, all, first, count / 2);
    read_part(j, all, first + count / 2, count - count / 2);
  }
}

void joints_each(Joints *j, const Joint *list, size_t count, JointReader read, void *context) {
  read_part(j, (JointList){list, read, context}, 0, count);
}
