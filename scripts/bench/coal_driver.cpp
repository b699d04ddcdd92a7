// The step scene's 24 gaps from Coal, with each face of the box as a flat box.
#include <coal/distance.h>
#include <coal/shape/geometric_shapes.h>

#include <cstdint>
#include <vector>

namespace {

using coal::Transform3s;
using coal::Vec3s;

constexpr double HALF = 0.0625, RADIUS = 0.015625, RISE = 0.03125;
constexpr int FACES = 6, OTHERS = 4, POSE = 7, BOX_BODY = 1;
constexpr int OTHER_BODY[OTHERS] = {0, 2, 3, 4};

Transform3s transform_of(const float *pose) {
    Eigen::Quaterniond turn(pose[3], pose[4], pose[5], pose[6]);
    return {turn.normalized().toRotationMatrix(), Vec3s(pose[0], pose[1], pose[2])};
}

// The queries between the box and one other shape. Their solvers are set up once.
class Pair {
  public:
    Pair(const coal::ShapeBase &other, const coal::Box &box, const coal::Box (&flats)[3],
         double radius)
        : whole(&box, &other), radius(radius) {
        for (const coal::Box &flat : flats)
            faces.emplace_back(&flat, &other);
        // Once the two are moved apart, no face needs the costly search for a depth.
        apart.enable_signed_distance = false;
        // The fastest of Coal's first guesses here. Its accelerated kinds of GJK are slower.
        apart.gjk_initial_guess = coal::GJKInitialGuess::BoundingVolumeGuess;
        with_depth.gjk_initial_guess = apart.gjk_initial_guess;
    }

    void find_gaps(const Transform3s &box, const Transform3s &other, float *gaps) {
        Vec3s centre = box.getTranslation();
        double depth = 0;
        if (may_overlap(box, other)) {
            result.clear();
            depth = std::max(0.0, -whole(box, other, with_depth, result) - radius);
            if (depth > 0)
                centre -= depth * result.normal;
        }
        for (int face = 0; face < FACES; face++) {
            Vec3s outward = box.getRotation().col(face / 2) * (face % 2 ? -HALF : HALF);
            result.clear();
            Transform3s place(box.getRotation(), centre + outward);
            gaps[face] = static_cast<float>(faces[face / 2](place, other, apart, result) - depth);
        }
    }

  private:
    // Spares Coal the query of the whole shapes where a glance shows that their cores are apart.
    bool may_overlap(const Transform3s &box, const Transform3s &other) const {
        Vec3s offset = other.getTranslation() - box.getTranslation();
        if (radius > 0)
            return (box.getRotation().transpose() * offset).lpNorm<Eigen::Infinity>() < HALF;
        Vec3s normal = other.getRotation().col(2);
        return std::abs(offset.dot(normal)) <
               HALF * (box.getRotation().transpose() * normal).lpNorm<1>();
    }

    coal::ComputeDistance whole;
    std::vector<coal::ComputeDistance> faces;
    coal::DistanceRequest with_depth, apart;
    coal::DistanceResult result;
    double radius;
};

} // namespace

// From float32 [rows, 5, 7] to [rows, 24].
extern "C" void coal_step(const float *poses, int64_t rows, float *gaps) {
    const double side = 2 * HALF;
    coal::Box box(side, side, side), level(2, 2, 0), riser(RISE, 2, 0);
    coal::Box flats[3] = {{0, side, side}, {side, 0, side}, {side, side, 0}};
    coal::Sphere disk(RADIUS);
    disk.computeLocalAABB();
    for (coal::Box *shape : {&box, &level, &riser, &flats[0], &flats[1], &flats[2]})
        shape->computeLocalAABB();
    Pair pairs[OTHERS] = {{disk, box, flats, RADIUS},
                          {level, box, flats, 0},
                          {riser, box, flats, 0},
                          {level, box, flats, 0}};
    for (int64_t row = 0; row < rows; row++, poses += (OTHERS + 1) * POSE) {
        Transform3s place = transform_of(poses + BOX_BODY * POSE);
        for (int k = 0; k < OTHERS; k++, gaps += FACES)
            pairs[k].find_gaps(place, transform_of(poses + OTHER_BODY[k] * POSE), gaps);
    }
}
