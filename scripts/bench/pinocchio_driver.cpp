// A URDF robot among moving boxes, replayed through Pinocchio and Coal.
#include <coal/BVH/BVH_model.h>
#include <coal/broadphase/broadphase_dynamic_AABB_tree.h>
#include <pinocchio/algorithm/geometry.hpp>
#include <pinocchio/collision/broadphase.hpp>
#include <pinocchio/collision/collision.hpp>
#include <pinocchio/collision/distance.hpp>
#include <pinocchio/parsers/urdf.hpp>

#include <cstdint>

namespace {

using namespace pinocchio;

constexpr int POSE = 7;
enum Way { ALL_PAIRS, BROAD_PHASE, DISTANCES };

struct Replay {
    Model model;
    GeometryModel shapes;
    std::vector<std::string> owners; // the body of each shape
    size_t first_box = 0;
    std::vector<int64_t> body_pairs; // for each pair of shapes
    int64_t body_pair_count = 0;
};

void place_boxes(Replay &replay, const double *pose) {
    for (size_t i = replay.first_box; i < replay.shapes.ngeoms; i++, pose += POSE) {
        Eigen::Quaterniond turn(pose[3], pose[4], pose[5], pose[6]);
        replay.shapes.geometryObjects[i].placement =
            SE3(turn.normalized(), Eigen::Vector3d(pose[0], pose[1], pose[2]));
    }
}

} // namespace

// Each mesh becomes its convex hull. Its packages lie in `folder`.
extern "C" Replay *open_robot(const char *path, const char *folder) {
    auto *replay = new Replay;
    pinocchio::urdf::buildModel(path, replay->model);
    pinocchio::urdf::buildGeom(replay->model, path, COLLISION, replay->shapes, std::string(folder));
    for (GeometryObject &shape : replay->shapes.geometryObjects) {
        if (auto mesh = std::dynamic_pointer_cast<coal::BVHModelBase>(shape.geometry)) {
            mesh->buildConvexHull(true, "Qt");
            shape.geometry = mesh->convex;
        }
        shape.geometry->computeLocalAABB();
        replay->owners.push_back(replay->model.frames[shape.parentFrame].name);
    }
    replay->first_box = replay->shapes.ngeoms;
    return replay;
}

extern "C" void add_box(Replay *replay, const char *name, const double half[3]) {
    auto box = std::make_shared<coal::Box>(2 * half[0], 2 * half[1], 2 * half[2]);
    box->computeLocalAABB();
    replay->shapes.addGeometryObject(GeometryObject(name, 0, SE3::Identity(), box));
    replay->owners.emplace_back(name);
}

extern "C" void add_pair(Replay *replay, const char *a, const char *b) {
    for (size_t i = 0; i < replay->owners.size(); i++)
        for (size_t j = 0; j < replay->owners.size(); j++)
            if (replay->owners[i] == a && replay->owners[j] == b) {
                replay->shapes.addCollisionPair({i, j});
                replay->body_pairs.push_back(replay->body_pair_count);
            }
    replay->body_pair_count++;
}

// Joints [rows, nq], and the boxes' poses [rows, boxes, 7] in the frame of the robot's base. Unless
// it is NULL, `least` [rows, pairs] is lowered to each distance, or to that of each contact.
extern "C" void replay_rows(Replay *replay, int64_t way, const double *margin, const double *joints,
                            const double *boxes, int64_t rows, double *least) {
    const Model &model = replay->model;
    const GeometryModel &shapes = replay->shapes;
    Data data(model);
    GeometryData results(shapes);
    for (coal::CollisionRequest &request : results.collisionRequests) {
        request.security_margin = *margin;
        request.distance_upper_bound = *margin + 1e-6;
        request.enable_contact = true;
    }
    BroadPhaseManagerTpl<coal::DynamicAABBTreeCollisionManager> manager(&model, &shapes, &results);
    size_t box_values = POSE * (shapes.ngeoms - replay->first_box);
    for (int64_t row = 0; row < rows; row++) {
        place_boxes(*replay, boxes + row * box_values);
        Eigen::VectorXd q = Eigen::Map<const Eigen::VectorXd>(joints + row * model.nq, model.nq);
        if (way == ALL_PAIRS)
            computeCollisions(model, data, shapes, results, q);
        else if (way == BROAD_PHASE)
            computeCollisions(model, data, manager, q);
        else
            computeDistances(model, data, shapes, results, q);
        for (size_t i = 0; least && i < replay->body_pairs.size(); i++) {
            double &gap = least[row * replay->body_pair_count + replay->body_pairs[i]];
            coal::CollisionResult &collision = results.collisionResults[i];
            if (way == DISTANCES)
                gap = std::min(gap, results.distanceResults[i].min_distance);
            else if (collision.isCollision())
                gap = std::min(gap, collision.getContact(0).penetration_depth);
            collision.clear();
        }
    }
}

extern "C" void close_robot(Replay *replay) {
    delete replay;
}
