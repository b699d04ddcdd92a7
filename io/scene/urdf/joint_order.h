/* The orders in which recorders store a robot's joints. */
#ifndef CMG_IO_SCENE_URDF_JOINT_ORDER_H
#define CMG_IO_SCENE_URDF_JOINT_ORDER_H

/* Siblings come in the order of their joints in the file. */
typedef enum {
    CMG_BREADTH_FIRST,
    CMG_DEPTH_FIRST,
    CMG_FILE_ORDER,
    CMG_JOINT_ORDERS /* their number; as an order, whichever all three give */
} cmg_joint_order;

#endif
