/* A replay through MuJoCo, which finds each row's contacts and stores nothing. */
#include <mujoco/mujoco.h>
#include <stdint.h>

/* Takes qpos [rows, nq], and returns the number of contacts in all rows. */
int64_t replay_rows(const mjModel *model, mjData *data, const double *qpos, int64_t rows) {
    int64_t contacts = 0;
    for (int64_t row = 0; row < rows; row++) {
        mju_copy(data->qpos, qpos + row * model->nq, (int)model->nq);
        mj_kinematics(model, data);
        mj_collision(model, data);
        contacts += data->ncon;
    }
    return contacts;
}
